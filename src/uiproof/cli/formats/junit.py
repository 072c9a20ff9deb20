"""JUnit XML, with one test case a page."""

import re
from xml.etree import ElementTree

from uiproof.verdict import Report

# XML 1.0 cannot hold these, even escaped.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def render(report: Report) -> str:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name="uiproof")
    for verdict in report.results:
        case = ElementTree.SubElement(suite, "testcase", classname="uiproof", name=verdict.target.name)
        if not verdict.valid:
            tag = "error" if verdict.retryable else "failure"
            fault = ElementTree.SubElement(case, tag, type=verdict.errors[0].code, message=verdict.summary)
            fault.text = "\n".join(found.text() for found in verdict.errors)
        if verdict.warnings:
            ElementTree.SubElement(case, "system-out").text = "\n".join(found.text() for found in verdict.warnings)
    for skipped in report.skipped:
        case = ElementTree.SubElement(suite, "testcase", classname="uiproof", name=skipped.name)
        ElementTree.SubElement(case, "skipped", message=skipped.reason)
    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in counted.items()}
    ElementTree.indent(suites)
    document = _UNWRITABLE.sub("\ufffd", ElementTree.tostring(suites, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}'
