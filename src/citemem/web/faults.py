"""What can go wrong in a request, and the one shape in which the API says so."""

import json

from starlette.responses import Response

from citemem.errors import CitememError


class UnauthorisedError(CitememError):
    """No credential, or one that is unknown, revoked or expired."""

    code = "unauthorized"


class ForbiddenError(CitememError):
    """The credential is good, but not for this."""

    code = "forbidden"


class RateError(CitememError):
    """The token has used up this minute's requests."""

    code = "rate_limited"

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class StaleError(CitememError):
    """The document has changed since its ETag was read."""

    code = "stale"


class NoETagError(CitememError):
    """A save did not say which version it replaces."""

    code = "etag_required"


class MethodError(CitememError):
    """The route does not take this method."""

    code = "bad_method"


_STATUSES = {
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "bad_method": 405,
    "conflict": 409,
    "off": 409,
    "stale": 412,
    "too_large": 413,
    "bad_input": 422,
    "refused": 422,
    "frozen": 423,
    "etag_required": 428,
    "rate_limited": 429,
    "budget": 429,
    "model": 502,
    "model_content": 502,
    "store": 503,
    "busy": 503,
}


def status_of(error: CitememError) -> int:
    # A newer error, such as a missing key, answers as the nearest kind that it derives from.
    codes = (getattr(kind, "code", "") for kind in type(error).__mro__)
    return next((_STATUSES[code] for code in codes if code in _STATUSES), 500)


def error_response(error: CitememError) -> Response:
    status, headers = status_of(error), {}
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, RateError) or status == 503:
        headers["Retry-After"] = str(getattr(error, "seconds", 1))
    body = json.dumps({"error": {"code": error.code, "message": str(error)}})
    return Response(body, status, headers, media_type="application/json")
