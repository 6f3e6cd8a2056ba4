"""The commands that help a shell and an editor to complete what is typed: `completion` and `schema`."""

import click
from click.shell_completion import BashComplete, CompletionItem, add_completion_class, get_completion_class

from rockslab.cli import lab, options


@add_completion_class
class _BashWithVariables(BashComplete):
    """Bash breaks `size=qu` into three words, and replaces only the last."""

    source_template = BashComplete.source_template.replace(
        "COMPREPLY+=($value)", "COMPREPLY+=($value)\n            [[ $value != *= ]] || compopt -o nospace"
    )

    def get_completion_args(self) -> tuple[list[str], str]:
        words, incomplete = super().get_completion_args()
        joined: list[str] = []
        for word in [*words, incomplete]:
            if joined and (word == "=" or joined[-1].endswith("=")):
                joined[-1] += word
            else:
                joined.append(word)
        return joined[:-1], joined[-1]

    def format_completion(self, item: "CompletionItem[str]") -> str:
        return f"{item.type},{item.value.partition('=')[2] or item.value}"


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion_script(shell: str) -> None:
    """Put `eval "$(rockslab completion bash)"` in the shell's start-up file. In fish, pipe it to `source`."""
    completion = get_completion_class(shell)
    assert completion
    click.echo(completion(lab, {}, "rockslab", "_ROCKSLAB_COMPLETE").source())


@click.command("schema")
def schema() -> None:
    """Save it, and start a scenario with `# yaml-language-server: $schema=PATH`."""
    from rockslab.engines import engine_names
    from rockslab.request.schema import scenario_schema

    options.echo_json(scenario_schema(engine_names()))
