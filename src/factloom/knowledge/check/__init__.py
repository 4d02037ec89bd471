"""Facts that cannot all be true, and which side to believe."""

from factloom.knowledge.check.reading import conflicts, count_conflicts
from factloom.knowledge.check.upkeep import GIVEN, TERMS_IN_USE, erase, reason_again, withdraw_stale

__all__ = ["GIVEN", "TERMS_IN_USE", "conflicts", "count_conflicts", "erase", "reason_again", "withdraw_stale"]
