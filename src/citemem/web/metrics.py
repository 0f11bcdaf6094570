"""Prometheus metrics. No label names a profile or a token, so any token may read them."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._requests = Counter(
            "citemem_http_requests",
            "Requests answered.",
            ("method", "route", "status"),
            registry=self.registry,
        )
        self._seconds = Histogram(
            "citemem_http_request_duration_seconds",
            "Time from a request's start to the end of its answer.",
            ("method", "route"),
            registry=self.registry,
        )
        self.in_progress = Gauge(
            "citemem_http_requests_in_progress", "Requests being answered.", registry=self.registry
        )

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)
