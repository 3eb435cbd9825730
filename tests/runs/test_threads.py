import gc
import weakref

from srcore.runs import threads


def test_what_lived_through_a_search_can_still_be_collected(monkeypatch):
    def cycle():
        pass

    monkeypatch.setattr(threads, "_program_freezes", lambda: 375)  # as Python 3.12 starts
    cycle.itself, watched = cycle, weakref.ref(cycle)
    with threads.tuned_for_islands():
        del cycle
    gc.collect()
    assert watched() is None
