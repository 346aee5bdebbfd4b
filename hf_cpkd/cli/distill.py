"""Train a hinted teacher, distil a student from it, and score the student."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from hf_cpkd import presets
from hf_cpkd.cli.parsing import Parser, fill, model_source, print_json
from hf_cpkd.corpora.arguments import CorpusArguments
from hf_cpkd.presets.files import bundled_names
from hf_cpkd.training import lora
from hf_cpkd.training.arguments import DistillationArguments
from hf_cpkd.training.run import Run
from hf_cpkd.training.settings import RunArguments, Settings

# A run takes one or the other, so either flag overrides both in a recipe.
_TEACHER_SOURCES = ("teacher_model_name_or_path", "teacher_backbone")


def main(argv: Sequence[str]) -> None:
    run = Run(parse(argv))
    with redirect_stdout(sys.stderr):  # Trainer prints its log.
        scores = run.execute()
    if scores:
        print_json(scores)
        if run.request.name == "sample":
            print(
                "The sample is model-written: these scores show that the machinery works and measure nothing.",
                file=sys.stderr,
            )


def parse(argv: Sequence[str]) -> Settings:
    recipes = ", ".join(bundled_names("recipes"))
    description = f"{__doc__} RECIPE is a YAML or JSON file of flags, or one of: {recipes}. Flags override it."
    parser = Parser(
        "distill", description, RunArguments, CorpusArguments, DistillationArguments, usage="[RECIPE] [flags]"
    )
    parser.set_defaults(do_train=True, do_eval=True, do_predict=True, learning_rate=None)
    if resume := parser.action("resume_from_checkpoint"):
        resume.nargs, resume.const = "?", "true"
        resume.help = "Finish the run in output_dir, from its last checkpoint or from the one given."
    if argv and not argv[0].startswith("-"):
        argv = [*_recipe_flags(parser, argv[0], argv[1:]), *argv[1:]]
    flags = parser.parse(argv)
    corpus = fill(CorpusArguments, flags)
    flags.output_dir = flags.output_dir or f"runs/{corpus.request().name}"
    if flags.learning_rate is None:
        flags.learning_rate = lora.LEARNING_RATE if flags.use_peft else DistillationArguments.learning_rate
    if not flags.do_eval:
        flags.eval_strategy = "no"
    flags.model_name_or_path = model_source("--model_name_or_path", flags.model_name_or_path)
    flags.teacher_backbone = flags.teacher_backbone and model_source("--teacher_backbone", flags.teacher_backbone)
    if teachers := flags.teacher_model_name_or_path:
        flags.teacher_model_name_or_path = [model_source("--teacher_model_name_or_path", name) for name in teachers]
    return Settings(fill(RunArguments, flags), corpus, fill(DistillationArguments, flags))


def _recipe_flags(parser: Parser, recipe: str, overrides: Sequence[str]) -> list[str]:
    """A recipe as flags, so that its values are checked and converted just as theirs are."""
    values = presets.load_recipe(recipe)
    if unknown := [name for name in values if parser.action(name) is None]:
        raise ValueError(f"The recipe {recipe} has the unknown key {unknown[0]!r}. {parser.nearest(unknown[0])}")
    given = parser.parse(overrides)
    if any(getattr(given, name) for name in _TEACHER_SOURCES):
        values = {name: value for name, value in values.items() if name.replace("-", "_") not in _TEACHER_SOURCES}
    return presets.as_flags(values)
