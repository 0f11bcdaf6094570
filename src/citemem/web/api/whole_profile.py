"""A profile as a whole: exporting, restoring, verifying and deleting it. Only a person may."""

from fastapi import Request, Response
from pydantic import BaseModel, Field

from citemem.actions import backup
from citemem.actions.verify import Verification, verify
from citemem.web.api.access import PERSON_ONLY, UPLOAD, Open, ProfileName, Upload, profile_router
from citemem.web.site import site_of, token_of

router = profile_router("profile")

_GZIP = "application/gzip"


class Restored(BaseModel):
    sessions: int
    turns: int
    changes: int
    settings_left_out: list[str] = Field(description="Those that are the server's to choose.")


@router.get(
    "/export",
    dependencies=PERSON_ONLY,
    response_class=Response,
    responses={200: {"content": {_GZIP: {}}}},
)
def export(ws: Open) -> Response:
    """A backup of the whole profile, without the server's settings."""
    saved_as = {"Content-Disposition": 'attachment; filename="citemem-backup.jsonl.gz"'}
    return Response(backup.download(ws), media_type=_GZIP, headers=saved_as)


@router.post("/restore", dependencies=PERSON_ONLY, openapi_extra=UPLOAD)
def restore(ws: Open, content: Upload) -> Restored:
    """Fill an empty profile from the backup in the body."""
    contents, left_out = backup.upload(ws, content)
    return Restored(**contents._asdict(), settings_left_out=left_out)


@router.post("/verify", dependencies=PERSON_ONLY)
def verify_profile(ws: Open) -> Verification:
    """Check the profile, and rebuild whatever is derived and wrong."""
    return verify(ws)


@router.delete("", status_code=204, dependencies=PERSON_ONLY)
def delete_profile(request: Request, profile: ProfileName) -> None:
    """Delete all that is stored of the profile, for good, and take it off every token."""
    site_of(request).delete(token_of(request), profile)
