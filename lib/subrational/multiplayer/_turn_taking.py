"""The games in which one player moves and the other answers, for PettingZoo's AEC interface."""

from typing import NamedTuple

from subrational.envs import trust, ultimatum
from subrational.multiplayer._seats import Role, TurnTaking
from subrational.theory.trust_payoffs import ENDOWMENT, MULTIPLIER, ROUNDS


class _Gift(NamedTuple):
    sent: int


class Ultimatum(TurnTaking):
    """`UltimatumEnv` for two.

    The `proposer` observes [pot, attempt], where the attempt is 1, and offers 0 to `pot` dollars.
    The `responder` observes [offer], and rejects (0) or accepts (1).
    """

    def __init__(self, *, pot: int = 10, render_mode: str | None = None) -> None:
        self.pot = ultimatum.check_pot(pot)
        seats = {
            "proposer": Role(range(pot + 1), [pot, 1]),
            "responder": Role(ultimatum.REPLIES, [pot]),
        }
        super().__init__("ultimatum", seats, pot=pot)

    def _opening(self) -> tuple[ultimatum.Pot, ultimatum.Proposal]:
        return ultimatum.Pot(self.pot), ultimatum.Proposal(0)

    def _move(self, agent: str, action: int) -> str | None:
        if agent == "proposer":
            self._states["responder"] = ultimatum.Proposal(action)
            return "responder"
        self._pay(*ultimatum.payoffs(self.pot, self._states[agent].offer, action))
        return None


class RepeatedTrust(TurnTaking):
    """`RepeatedTrustEnv` for two. Both are paid at the end of each round.

    The `sender` observes [round, betrayed], and sends 0 to `endowment` dollars.
    The `returner` observes [round, betrayed, sent], and picks one of `RETURN_SHARES`.
    """

    def __init__(
        self,
        *,
        rounds: int = ROUNDS,
        endowment: int = ENDOWMENT,
        multiplier: float = MULTIPLIER,
        render_mode: str | None = None,
    ) -> None:
        self._rules = trust.RepeatedTrustEnv(
            rounds=rounds, endowment=endowment, multiplier=multiplier
        )
        seats = {
            "sender": Role(self._rules.actions, [rounds, 1]),
            "returner": Role(trust.RETURN_SHARES, [rounds, 1, endowment]),
        }
        super().__init__("trust" if rounds == 1 else "repeated_trust", seats, endowment=endowment)

    def _opening(self) -> tuple[trust.Sending, trust.Returning]:
        return trust.Sending(1, False), trust.Returning(1, False, 0)

    def _move(self, agent: str, action: int) -> str | None:
        state = self._states[agent]
        if agent == "sender":
            self._states["returner"] = trust.Returning(state.round, state.betrayed, action)
            return "returner"
        held, kept, following = self._rules.settle(state, trust.RETURN_SHARES[action])
        self._pay(held, kept)
        if following is None:
            return None
        self._states["sender"] = following
        return "sender"


class Trust(RepeatedTrust):
    """`TrustEnv` for two: one round of `RepeatedTrust`, which describes the rest."""

    def __init__(
        self,
        *,
        endowment: int = ENDOWMENT,
        multiplier: float = MULTIPLIER,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(rounds=1, endowment=endowment, multiplier=multiplier)


class Dictator(TurnTaking):
    """`DictatorEnv` for two.

    The `dictator` observes [endowment], and sends 0 to `endowment` dollars.
    The `recipient` observes [sent] and is paid the multiplied amount, but never moves.
    """

    def __init__(
        self,
        *,
        endowment: int = ENDOWMENT,
        multiplier: float = MULTIPLIER,
        render_mode: str | None = None,
    ) -> None:
        self._rules = trust.DictatorEnv(endowment=endowment, multiplier=multiplier)
        seats = {
            "dictator": Role(self._rules.actions, [endowment]),
            "recipient": Role([None], [endowment]),
        }
        super().__init__("dictator", seats, endowment=endowment)

    def _opening(self) -> tuple[trust.Endowment, _Gift]:
        return trust.Endowment(self._rules.endowment), _Gift(0)

    def _move(self, agent: str, action: int) -> None:
        (outcome,) = self._rules.outcomes(self._states[agent], action)
        self._states["recipient"] = _Gift(action)
        self._pay(outcome.reward, self._rules.multiplier * action)
