"""The ends of a search that go by the clock or by its error, and the words for every end."""

from dataclasses import dataclass

from srcore.problem.settings import Settings
from srcore.search.rounds import Round

SENTENCES = {
    "time": "The time is up.",
    "guesses": "All the guesses asked for are made.",
    "exact": "A formula fits exactly, and no simpler one turned up.",
    "exhausted": "The limits leave no more formulas to try.",
    "validation": "More terms no longer lower the error on the validation rows.",
    "full": "The sum has as many terms as it can hold.",
    "target": "A model has reached the target error.",
    "stall": "The front has stopped improving.",
}


@dataclass
class Limits:
    settings: Settings
    improved_at: float = 0.0
    """A stall counts from here."""

    def ending(self, round: Round, seconds: float) -> str | None:
        """To be asked after every round, with the seconds searched so far."""
        settings = self.settings
        if round.models:
            self.improved_at = seconds
        target = settings.target_error
        if target is not None and round.front and round.front[-1].train_error <= target:
            return "target"
        if settings.seconds is not None and seconds >= settings.seconds:
            return "time"
        if settings.stall is not None and seconds - self.improved_at >= settings.stall:
            return "stall"
        return None
