"""The voices within a profile."""

from citemem.errors import ConflictError, NotFoundError
from citemem.store.database import Database
from citemem.store.table import Table

PERSONAS = Table("personas", names={"name": "a persona's name"})


def personas(db: Database) -> dict[str, bool]:
    """Each persona's name, and whether it is archived."""
    rows = db.all("SELECT name, archived FROM personas WHERE profile = :p ORDER BY name")
    return {name: bool(archived) for name, archived in rows}


def add_persona(db: Database, name: str) -> None:
    db.run(
        "INSERT INTO personas (profile, name) VALUES (:p, :name) ON CONFLICT DO NOTHING", name=name
    )


def set_archived(db: Database, name: str, archived: bool) -> None:
    if not PERSONAS.update(db, {"archived": int(archived)}, name=name):
        raise NotFoundError(f"There is no persona {name!r}. `citemem persona` lists them.")


def refuse_if_archived(db: Database, name: str) -> None:
    if personas(db).get(name):
        raise ConflictError(
            f"The persona {name!r} is archived. Run `citemem persona restore {name}` to use it."
        )
