"""A question and its follow-ups."""

from pkb.base import PKB
from pkb.reports import StoredReport


def thread_of(pkb: PKB, stored: StoredReport) -> list[StoredReport]:
    """The reports of its thread, itself among them, the earliest first.

    A follow-up records the question that began its thread. If that was asked more than once, each
    asking has the follow-ups that came before the next.
    """
    topic = stored.topic or stored.report.question
    threads: list[list[int]] = []
    for id, follows in pkb.db.rows(
        "SELECT document_id, topic != '' FROM reports "
        "WHERE topic = ?1 OR (topic = '' AND question = ?1) ORDER BY document_id",
        topic,
    ):
        if not (follows and threads):
            threads.append([])
        threads[-1].append(id)
    ids = next((thread for thread in threads if stored.id in thread), [])
    return list(filter(None, map(pkb.reports.get, ids))) or [stored]
