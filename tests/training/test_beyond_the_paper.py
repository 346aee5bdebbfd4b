"""The options that the papers do not have."""

import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import pipeline

from hf_cpkd.cli.distill import parse
from hf_cpkd.presets import load_answer_set, load_label_set
from hf_cpkd.training import extra_pairs, losses
from hf_cpkd.training.calibration import fit_calibration
from hf_cpkd.training.trainer import DistillationTrainer
from tests.support import corpora, tiny
from tests.support.checks import assert_same_predictions, read_json

TEXT = "The road was old. The town was new. But the lake was red.\n\nWe left the hill because it was very green."


@pytest.fixture
def text(tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    return tmp_path / "text.txt"


def test_crediting_one_answer_is_cross_entropy():
    logits, targets = torch.randn(3, 4, generator=torch.manual_seed(0)), torch.tensor([2, losses.NO_TARGET, 0])
    credited = targets[:, None] == torch.arange(4)
    expected = losses.cross_entropy(logits, targets, 0.1)
    torch.testing.assert_close(losses.any_answer_loss(logits, credited, 0.1), expected)


def test_any_word_of_any_gold_sense_is_credited(make_trainer):
    record = tiny.toy_records(1)[0] | {"senses": ["Contingency.Cause.Result", "Expansion.Conjunction"]}
    trainer = make_trainer(train_dataset=[record], connective_rule="any", label_smoothing_factor=0)
    batch = next(iter(trainer.get_train_dataloader()))
    outputs, terms = trainer.run_batch(trainer.model, batch)
    right = [answer["text"] in ("because", "so", "and") for answer in trainer.model.config.answers]
    torch.testing.assert_close(terms["loss"], -outputs.connective_logits[0].softmax(-1)[right].sum().log())


def test_the_wide_answer_set_has_a_word_for_each_sense():
    assert set(load_answer_set("pdtb3-wide").values()) == set(load_label_set("pdtb3-17").labels)


def test_a_connective_of_several_words_is_a_target(make_trainer, backbone):
    record = tiny.toy_records(1)[0] | {"connectives": ["As a result"]}
    trainer = make_trainer(tiny.load(backbone, answer_set="pdtb3-wide")[0], train_dataset=[record])
    assert trainer.model.config.answers[trainer.targets.answer(record)]["text"] == "as a result"


def test_several_teachers_give_their_mean_probability(make_trainer, trained):
    def taught(*teachers):
        trainer = make_trainer(teacher_model=list(teachers), train_sampling_strategy="sequential")
        return next(iter(trainer.get_train_dataloader()))["teacher_logits"].softmax(-1)

    first, second = trained, trained / "teacher"
    torch.testing.assert_close(taught(first, second), (taught(first) + taught(second)) / 2)


def test_a_teachers_calibration_bias_is_taught(make_trainer, backbone):
    teacher, _ = tiny.load(backbone, calibration_bias=[50.0] + [0.0] * 13)
    batch = next(iter(make_trainer(teacher_model=teacher).get_train_dataloader()))
    assert {teacher.config.answer_label_ids[answer] for answer in batch["teacher_logits"].argmax(-1)} == {0}


def test_a_student_learns_from_unlabelled_pairs_what_its_labelled_row_does_not_show(make_trainer, trained):
    rows = tiny.toy_records(128, 5)
    unlabelled = [{"arg1": row["arg1"], "arg2": row["arg2"]} for row in rows]
    options = {"train_dataset": rows[:1], "unlabelled_dataset": unlabelled}
    trainer = make_trainer(teacher_model=trained, num_train_epochs=12, save_strategy="no", **options)
    trainer.train()
    assert trainer.evaluate(tiny.toy_records(40, 6))["eval_accuracy"] > 0.9
    with pytest.raises(ValueError, match="needs a teacher_model"):
        make_trainer(**options)


@pytest.mark.parametrize("with_bias", [False, True])
def test_calibration_recovers_what_distorted_the_logits(with_bias):
    random = np.random.default_rng(0)
    true, bias = random.normal(0, 2, (20_000, 3)), np.array([1.0, -1.0, 0.0]) * with_bias
    labels = (true + random.gumbel(size=true.shape)).argmax(-1)
    temperature, found = fit_calibration(3 * true - bias, labels, with_bias)
    assert temperature == pytest.approx(3, abs=0.1)
    assert found == (pytest.approx(bias, abs=0.15) if with_bias else [])


@pytest.mark.parametrize("lora", [False, True])
def test_teacher_and_student_go_on_from_the_model_of_connectives(cli, toy_flags, text, tmp_path, monkeypatch, lora):
    starts, train = [], DistillationTrainer.train

    def watched(trainer, **options):
        starts.append((trainer.train_records, trainer.predict(tiny.toy_records(4)).predictions))
        output = train(trainer, **options)
        starts.append(trainer.predict(tiny.toy_records(4)).predictions)
        return output

    monkeypatch.setattr(DistillationTrainer, "train", watched)
    run, flags = tmp_path / "run", "--explicit_pairs 9 --unlabelled_pairs 9 --calibration bias --warmup_steps 0"
    cli(*toy_flags, *flags.split(), "--text_dir", text, "--use_peft", lora, "--output_dir", run, "--do_predict", "no")
    (explicit, untrained), primed, (_, teacher), _, (_, student), _ = starts
    assert [(row["connectives"], row["senses"]) for row in explicit] == [
        (["because"], ["Contingency.Cause"]),
        (["but"], ["Comparison.Contrast"]),
    ]
    assert not np.allclose(untrained, primed, atol=1e-3)
    np.testing.assert_allclose([teacher, student], [primed, primed], atol=1e-5)
    settings = read_json(run / "train_results.json")["settings"]
    assert (settings["explicit_pairs"], settings["unlabelled_pairs"]) == (2, 1)
    assert "was calibrated on validation" in (run / "README.md").read_text()
    if lora:
        shutil.rmtree(run / "connectives")
        merged, adapter = (pipeline("implicit-discourse", model=str(path)) for path in (run, run / "adapter"))
        assert adapter.model.config.calibration_temperature != 1
        assert_same_predictions(adapter(tiny.PAIRS), merged(tiny.PAIRS))


def test_an_adapter_can_be_trained_further(cli, toy_flags, tmp_path):
    short = [*toy_flags, "--alpha", 1, "--max_steps", 3, "--do_eval", "no", "--do_predict", "no", "--output_dir"]
    cli(*short, tmp_path / "first", "--use_peft")
    cli(*short, tmp_path / "full", "--model", tmp_path / "first/adapter")
    cli(*short, tmp_path / "lora", "--model", tmp_path / "first/adapter", "--use_peft")
    shutil.rmtree(tmp_path / "first")
    merged, adapter = (pipeline("implicit-discourse", model=str(tmp_path / path)) for path in ("lora", "lora/adapter"))
    assert_same_predictions(adapter(tiny.PAIRS), merged(tiny.PAIRS))


def test_explicit_rows_come_from_the_chosen_training_documents(tmp_path):
    labels = (("so", "Contingency.Cause.Result"),)
    names = ("wsj_0201", "wsj_0301", "wsj_0001", "wsj_2101")
    corpora.write_standoff(
        tmp_path, [corpora.Relation(name, "Explicit", f"in {name}", "b c", labels) for name in names]
    )
    flags = f"--dataset_name pdtb3 --data_dir {tmp_path} --explicit_pairs 99 --use_cpu"
    everything, chosen = (
        {row["doc_id"] for row in extra_pairs.explicit_pairs(settings.run, settings.corpus.request(), "pdtb3")}
        for settings in (parse(flags.split()), parse([*flags.split(), "--train_documents", "wsj_02*"]))
    )
    assert (everything, chosen) == ({"wsj_0201", "wsj_0301"}, {"wsj_0201"})


def test_a_student_keeps_its_first_layers(cli, toy_flags, tmp_path):
    deep, run = tiny.save_roberta(tmp_path / "deep", layers=2), tmp_path / "run"
    cli(*toy_flags, "--model", deep, "--num_layers", 1, "--max_steps", 1, "--output_dir", run, "--do_predict", "no")
    assert any(".layer.1." in name for name in load_file(run / "teacher/model.safetensors"))
    assert not any(".layer.1." in name for name in load_file(run / "model.safetensors"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--unlabelled_pairs 5", "needs --text_dir"),
        ("--text_dir {text} --unlabelled_pairs 5 --template edrr", "hides the connective"),
        ("--calibration bias --split_scheme none", "needs the validation split"),
        ("--text_dir {text} --unlabelled_pairs 5 --alpha 1", "needs a teacher"),
        ("--text_dir nowhere --explicit_pairs 5", "nowhere does not exist"),
        ("--explicit_pairs 5", "found no pair"),
        ("--explicit_pairs -1", "must be from 0 to"),
        ("--train_documents GUM_news_*", "matches no training document"),
        ("--num_layers 2", "has only 1"),
        ("--calibration bias --do_eval false", "needs the validation split"),
    ],
)
def test_mistakes(cli, toy_flags, text, tmp_path, flags, message):
    cli(*toy_flags, "--output_dir", tmp_path / "out", *flags.format(text=text).split(), error=message)
    assert not (tmp_path / "out").exists()
