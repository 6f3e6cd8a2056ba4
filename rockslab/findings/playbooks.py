"""What the actions say of a playbook or a host before anything is measured."""

from rockslab.findings import Code, FindingKind


class PlayWarning(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "warning"

    VARIABLE_OVERRULED = "-e {name} changes nothing, because `{winner}` is set and wins."
    VARIABLE_UNKNOWN = "The lab has no variable {name!r}, so -e {name} changes nothing, unless your inventory uses it."
    VARIABLE_MISSPELT = "The inventory sets {name!r}, which the lab does not read. Did you mean {guess!r}?"
    EXTRA_LEFT_OUT = "The run goes on without {extra}. {why}"
    NO_CALLBACK = (
        "The run will get no report, and Ctrl-C will not stop it. "
        "Add `callbacks_enabled = rockslab.lab.rockslab_run` under [defaults] in ansible.cfg."
    )
    BUILDS_IGNORE_ENVIRONMENT = "Builds ignore {names:list} in `environment`, so that equal builds stay equal."
    SUDO_NEEDS_A_TERMINAL = "The lab goes on without root. {way_to_root}"


class PlayNote(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "note"

    EXTRA_LACKS_PROGRAMS = "For {extra} it lacks {lacks}. {remedy}"
    HOST_WITHOUT_ROOT = "The lab has no root here, so it cannot install, mount or tune. {way_to_root}"
