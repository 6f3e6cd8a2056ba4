"""What a LOG cannot show."""

from rockslab.engines.rocksdb.log_summary.model import LogSummary
from rockslab.engines.rocksdb.log_summary.stamps import show_stamp
from rockslab.findings import Finding
from rockslab.findings.faults import Unknown


def unknowns(log: LogSummary) -> list[Finding]:
    findings = []
    if log.options_changed:
        code = Unknown.AFTER_NEW_OPTIONS if log.options_changed == log.first else Unknown.BEFORE_NEW_OPTIONS
        findings.append(code(time=show_stamp(log.options_changed)))
    if not log.has_info_lines:
        findings.append(Unknown.LOG_LEVEL_TOO_HIGH())
    written = [family for family in log.families.values() if family.created_bytes]
    if names := [family.name for family in written if "write_buffer_size" not in family.options]:
        findings.append(Unknown.OPTIONS_UNKNOWN(families=names))
    if names := [family.name for family in written if family.tree.is_estimated]:
        findings.append(Unknown.SIZE_ESTIMATED(families=names))
    if not log.statistics:
        findings.append(Unknown.READS_UNKNOWN())
    return [*findings, Unknown.HARDWARE_UNKNOWN()]
