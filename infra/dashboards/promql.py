"""Queries of the keeper's metrics, in the namespace that the reader chose."""


def series(metric: str, *matchers: str) -> str:
    return f"cospeech_{metric}{{{', '.join(['namespace=~"$namespace"', *matchers])}}}"


def total(vector: str, by: str = "") -> str:
    return f"sum by ({by}) ({vector})" if by else f"sum({vector})"


def rate(counter: str, by: str = "") -> str:
    return total(f"rate({counter}[$__rate_interval])", by)


def count(counter: str, by: str = "") -> str:
    """What a counter gained in the time range."""
    return f"round({total(f'increase({counter}[$__range])', by)})"


def gain(counter: str, by: str, span: str) -> str:
    """What a model's counter gained.

    Its series begins above zero, with the model's first job, which `increase` would miss.
    """
    now = total(counter, by)
    return f"({now} - ({total(f'{counter} offset {span}', by)} or 0 * {now}))"


def share(part: str, whole: str) -> str:
    """Nothing, and not NaN, where the whole is zero."""
    return f"{part} / ({whole} > 0)"


def quantile(fraction: float, histogram: str, by: str = "") -> str:
    """Over 10 minutes, since in a shorter time too few may end."""
    buckets = total(f"rate({series(f'{histogram}_bucket')}[10m])", f"le, {by}" if by else "le")
    return f"histogram_quantile({fraction}, {buckets})"
