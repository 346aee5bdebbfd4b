"""Upload a trained model with its tokenizer, code and card, and nothing else."""

from collections.abc import Sequence
from pathlib import Path

from transformers.hf_argparser import string_to_bool

from hf_cpkd.cli.parsing import Parser
from hf_cpkd.hub.upload import Destination


def main(argv: Sequence[str]) -> None:
    parser = Parser("push", __doc__, usage="DIR REPO [flags]")
    parser.add_argument("folder", metavar="DIR", type=Path, help="The output folder of a run.")
    parser.add_argument("repo_id", metavar="REPO", help="The repository, such as user/model.")
    parser.add_argument("--hub_private_repo", type=string_to_bool, nargs="?", const=True, help="Keep it private.")
    parser.add_argument("--hub_revision", help="The branch to push to. By default main.")
    parser.add_argument("--hub_token", help="By default the token of `hf auth login` or HF_TOKEN.")
    flags = parser.parse(argv)
    destination = Destination(flags.repo_id, flags.hub_private_repo, flags.hub_revision, flags.hub_token)
    print(destination.push(flags.folder).commit_url)
