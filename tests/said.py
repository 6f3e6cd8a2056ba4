"""Findings in the two forms that tests compare."""


def codes(findings):
    return [finding.code for finding in findings]


def words(findings):
    return " ".join(finding.text for finding in findings)
