"""Three more models beside scalar C++ of the same scheme, so that nothing is tuned to Kepler alone."""

from bench.card.entries import kernelc_arms, scalar_arm
from bench.card.problems.ensembles import ENSEMBLES
from bench.card.settings import Record, Settings
from bench.card.turns import Contest


def measure_ensemble(settings: Settings, name: str) -> Record:
    ensemble = ENSEMBLES[name]
    samples = settings.samples(ensemble.samples)
    start = ensemble.draw(samples)
    check = ensemble.checker(start)
    with Contest(
        settings, [*kernelc_arms(name, ensemble.shapes), scalar_arm(name, ensemble.shapes)]
    ) as contest:
        arms = contest.time(list(contest.arms), start, lambda _, results: check(results))
    return {"samples": samples, "arms": arms, "not_run": contest.not_run, "versions": contest.versions}


def measure(settings: Settings) -> Record:
    models = {name: measure_ensemble(settings, name) for name in ENSEMBLES if settings.selects(name)}
    versions = {peer: version for model in models.values() for peer, version in model.pop("versions").items()}
    return {"versions": versions, "models": models}
