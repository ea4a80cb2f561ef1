"""Prints the messages of a run's steps to the terminal as they are logged."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

POLL_SECONDS = 0.3


@contextmanager
def print_local_progress() -> Iterator[None]:
    """For steps that run in this process."""
    log, handler = logging.getLogger("wardwatch"), _create_handler()
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


@contextmanager
def print_remote_progress(instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """For steps in other processes or on other machines, whose messages arrive in the run's event log."""
    run_ended = threading.Event()
    thread = threading.Thread(target=_follow_event_log, args=(instance, run_id, run_ended))
    thread.start()
    try:
        yield
    finally:
        run_ended.set()
        thread.join()


def _follow_event_log(instance: dg.DagsterInstance, run_id: str, run_ended: threading.Event) -> None:
    handler, printed_ids, is_last_poll = _create_handler(), set(), False
    cursor = next_cursor = None
    while not is_last_poll:
        is_last_poll = run_ended.wait(POLL_SECONDS)
        page = instance.get_records_for_run(run_id, cursor)
        # The cursor lags by one poll, because PostgreSQL may commit a lower id after a higher one.
        cursor, next_cursor = next_cursor, page.cursor
        for record in page.records:
            entry = record.event_log_entry
            is_message = not entry.is_dagster_event and int(entry.level) >= logging.INFO
            if is_message and record.storage_id not in printed_ids:
                printed_ids.add(record.storage_id)
                handler.handle(logging.makeLogRecord({"msg": entry.user_message, "created": entry.timestamp}))


def _create_handler() -> logging.Handler:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s  %(message)s", "%H:%M:%S"))
    return handler
