"""The main thread, which draws the window, does not wait for another thread's long edit."""

import threading

from scoreseek.store.database import Database


def test_the_main_thread_reads_what_was_committed_and_the_writer_its_own_edit(tmp_path):
    database = Database(tmp_path / "p.scoreseek", create=True)
    database.set_setting("hand", "old")
    written, read, seen = threading.Event(), threading.Event(), []

    def edit():
        with database.transaction():
            database.set_setting("hand", "new")
            database.set_setting("larger than the cache", "x" * 5_000_000)
            written.set()
            seen.extend([read.wait(10), database.setting("hand")])

    (writer := threading.Thread(target=edit)).start()
    written.wait()
    meanwhile = database.setting("hand")
    read.set()
    writer.join()
    assert (meanwhile, seen, database.setting("hand")) == ("old", [True, "new"], "new")
    database.close()
