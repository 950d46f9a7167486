"""nbgrader's commands and Formgrader's buttons, in this process, which has loaded nbgrader."""

import io
import sys
import warnings
from contextlib import contextmanager, redirect_stderr, redirect_stdout

import pytest
from jupyter_core.application import NoStart
from nbgrader.apps import NbGrader, NbGraderAPI, NbGraderApp
from nbgrader.validator import Validator
from sqlalchemy.exc import SAWarning


@contextmanager
def _started_in(folder):
    """Work in a folder, and afterwards undo what nbgrader does to the process as it starts."""
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.simplefilter("ignore", SAWarning)  # about nbgrader's own queries
        patch.chdir(folder)
        patch.setattr(sys, "path", [*sys.path])
        patch.setattr(sys, "excepthook", sys.excepthook)
        yield patch


def nbgrader(folder, *arguments, status=0):
    """Run a command as nbgrader's own tests do, and return what it said."""
    said, ended = io.StringIO(), 0
    with _started_in(folder) as patch, redirect_stdout(said), redirect_stderr(said):
        patch.setattr(Validator, "stream", said)
        app = NbGraderApp.instance()
        try:
            app.initialize([*arguments])
            app.start()
        except NoStart:  # how the top command ends, once its subcommand is done
            pass
        except SystemExit as end:
            ended = end.code or 0
        finally:
            app.reset()
    assert ended == status, said.getvalue()
    return said.getvalue()


def press(course, button, *arguments):
    """Call the method of nbgrader's API that one of Formgrader's buttons calls."""
    with _started_in(course):
        app = NbGrader()
        app.load_config_file()
        done = getattr(NbGraderAPI(config=app.config), button)(*arguments)
    assert "Traceback" not in str(done)
    return done
