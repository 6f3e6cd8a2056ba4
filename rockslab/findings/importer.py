"""What `rockslab import` says about a paste. Most notes are shown with the lines that they are about."""

from rockslab.findings import Code, FindingKind

_FLAG_LEFT_OUT = "--{flag} is left out: "
_RESULT_LEFT_OUT = "This result of {benchmark} is left out: "


class ImportNote(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "note"

    # How the text was read.
    WRAPPED_IN_A_WORD = "The command was wrapped inside a word, which is read as {word}."
    FLAGS_AFTER_EMPTY_LINE = "These flags are read as part of the command before the empty line."
    BLOCK_WITHOUT_END = "This block has no end that the importer can read, so its lines are read alone."
    UNDER_A_CONDITION = "The command runs under a condition, which the importer takes as true."
    LOOP_NOT_COUNTED = "The importer cannot tell how often this loop runs, so its command is imported once."
    LOOP_ONLY_REPEATS = "A loop only repeats the command. Set `repeats` for that."
    IN_THE_BACKGROUND = (
        "The command ran in the background. The steps run one after another; `instances` runs several at once."
    )
    WORD_IGNORED = "db_bench ignores the word {word!r:.60}. After a flag that is on or off, it sets nothing."
    DEFAULT_BENCHMARKS = "Without --benchmarks, db_bench began its default list. The output shows {benchmarks}."

    # benchmark.sh.
    SCRIPT_ECHO_IMPORTED = "The commands that benchmark.sh printed are imported in place of this call."
    SCRIPT_SETTINGS_UNREAD = "benchmark.sh of 9.10.0 does not read {settings:list}, and neither does the scenario."
    SCRIPT_LOAD_ADDED = "The text shows no load, so the scenario begins with the job {job}."

    # What the scenario lacks.
    COMMAND_LEFT_OUT = (
        "`{command:.100}` is not in the scenario. If it changed the result, the scenario does other work."
    )
    MORE_LEFT_OUT = "These commands are not in the scenario either."
    UNKNOWN_FLAG_LEFT_OUT = _FLAG_LEFT_OUT + "no release has it, and --undefok let db_bench ignore it."
    UNDEFOK_LEFT_OUT = _FLAG_LEFT_OUT + "it would hide flags that a release lacks."
    PLACE_LEFT_OUT = _FLAG_LEFT_OUT + "it names a place outside the lab's storage."
    SEED_LEFT_OUT = _FLAG_LEFT_OUT + "it changed from run to run, and the lab records a seed for each step."
    DURATION_LEFT_OUT = _FLAG_LEFT_OUT + "this load ignores it."
    RAN_UNDER_A_TOOL = "The original ran under {tool}, and the scenario does not. See `env` and `command_prefix`."

    # Pasted results.
    RESULT_WITHOUT_COMMAND = _RESULT_LEFT_OUT + "the commands before it do not run this benchmark."
    RESULT_OF_SEVERAL_TURNS = (
        _RESULT_LEFT_OUT + "the command runs it more than once, and a step holds one figure for it."
    )
    RESULT_OF_SEVERAL_COMMANDS = _RESULT_LEFT_OUT + "several commands run it, and the results are not one for each."
    RESULT_OF_WARM_UP = _RESULT_LEFT_OUT + "it is a warm-up."
    RESULT_TOO_MANY = (
        _RESULT_LEFT_OUT + "its command already has a result, so this may be of another build or other flags."
    )
    RESULT_GIVEN_TO_LAST = "Several commands run {benchmark}. This result is given to the last of them."
    RESULTS_ARE_REPEATS = "These results of {benchmark} are repeats of one command, and give one published figure."

    # The scenario as a whole.
    SEVERAL_DATABASES = "The commands use several databases. The steps take one after another: {paths:few}."
    MIXED_STORAGE = "Some databases are in memory and some on a disk, but all steps use a {kind}. Import them apart."
    PASTE_DELETES_LOAD = (
        "{benchmark} on line {line} would run on an empty database, and be invalid: use_existing_db is off, "
        "so it deletes the load first. Set use_existing_db to 1."
    )
    PASTE_LACKS_LOAD = (
        "{benchmark} on line {line} would run on an empty database, and be invalid: it has no load before it. "
        "Put the command that filled the database before it."
    )
    KEY_SIZE_DIFFERS = (
        "Its key_size is {key_bytes} and the load's is {loaded_bytes}, so it would find no key, and be invalid. "
        "Use one key_size."
    )
    OTHER_RELEASE_USED = "The text names no release, and {default} lacks {flags:few}. {release} is used."
    WOULD_BE_REFUSED = "As it stands, the lab will refuse it: {refusal}"

    # The audit, which holds the finished scenario against the paste.
    FLAG_LOST = "--{flag} is not in the scenario. If a command had this flag, add it to that command's step."
    FLAG_IN_FEWER_STEPS = "--{flag} is in fewer steps than lines. Check that each step that needs it has it."
    RESULT_LOST = "This result is not in the scenario. If it is a step's result, add it to that step's `published`."
    POSSIBLE_WRAP = "{word!r:.60} follows a flag. If the command was wrapped there, join the two lines."

    # A scenario from a LOG.
    LOG_GUESSES = "These are guesses in whole or in part, and are marked GUESS in the scenario: {flags:list}."
    LOG_OTHER_FAMILIES = (
        "The family {family!r} wrote {share:.0%} of the database's files. The copy leaves the others out, "
        "and so has the background threads to itself."
    )
    LOG_FEW_FLUSHES = "The copy is rough, because the LOG has only {flushes} of the family's flushes."
