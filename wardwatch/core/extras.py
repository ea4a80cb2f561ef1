"""Optional dependencies. An extra is named after the study that needs it."""

from importlib import metadata


def describe_missing_extra(extra: str) -> str | None:
    """Return how to install `extra`, or None if its packages are installed or it does not exist."""
    from packaging.requirements import Requirement

    missing_names = [
        requirement.name
        for requirement in map(Requirement, _get_distribution().requires or ())
        if requirement.marker
        and requirement.marker.evaluate({"extra": extra})
        and not requirement.marker.evaluate({"extra": ""})
        and not any(metadata.distributions(name=requirement.name))
    ]
    if not missing_names:
        return None
    return (
        f"The {extra} study and its commands need packages that are not installed: "
        f"{', '.join(missing_names)}. "
        f'In a clone, run: pip install ".[{extra}]". '
        f'From a wheel or a git URL, run: pip install "wardwatch[{extra}] @ URL".'
    )


def describe_missing_extras() -> list[str]:
    extras = _get_distribution().metadata.get_all("Provides-Extra") or ()
    return [description for extra in extras if (description := describe_missing_extra(extra))]


def _get_distribution() -> metadata.Distribution:
    return metadata.distribution("wardwatch")
