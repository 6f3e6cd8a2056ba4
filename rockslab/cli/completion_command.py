import click
from click.shell_completion import get_completion_class

from rockslab.cli import lab


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Put `eval "$(rockslab completion bash)"` in the shell's start-up file. In fish, pipe it to `source`."""
    completion = get_completion_class(shell)
    assert completion
    click.echo(completion(lab, {}, "rockslab", "_ROCKSLAB_COMPLETE").source())
