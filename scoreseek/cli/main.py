"""The `scoreseek` command's groups."""

import click

from scoreseek.cli.common import LazyGroup, say
from scoreseek.errors import InputError


class _Commands(LazyGroup):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the pipe is closed
        except (InputError, OSError) as error:
            say(f"error: {error}")
            ctx.exit(1)


@click.group(
    cls=_Commands,
    modules={"libraries": "libraries", "melodies": "melodies", "pages": "pages"},
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="scoreseek")
def commands() -> None:
    """Find the song behind a melody, and search images of mensural manuscripts.

    With no command, `scoreseek [PROJECT]` opens the window.
    """
