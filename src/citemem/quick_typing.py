"""Stand-ins for the names of `typing`, for the modules that a hook loads.

Importing `typing`, and having it compile a constructor for each named tuple, would take a seventh
of a hook's time. Type checkers see the real names, and at run time these do only what we need.
"""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any, Literal, NamedTuple, Protocol, Self, TypeVar
else:
    from collections import namedtuple

    Any = Protocol = Self = object

    def TypeVar(name):
        return object

    class Literal:
        def __class_getitem__(cls, values):
            return object

    # A real named tuple's getters read any tuple, and faster than a property would. A class may
    # have as many fields as this one.
    _Places = namedtuple("_Places", [f"at{place}" for place in range(32)])

    class _NamedTupleType(type):
        def __new__(mcs, name, bases, namespace):
            cls = super().__new__(mcs, name, bases, namespace | {"__slots__": ()})
            if fields := tuple(cls.__annotations__):
                cls._fields = cls.__match_args__ = fields
                cls._field_defaults = {key: namespace[key] for key in fields if key in namespace}
                for place, field in enumerate(fields):
                    setattr(cls, field, getattr(_Places, f"at{place}"))
            return cls

    class NamedTuple(tuple, metaclass=_NamedTupleType):
        def __new__(cls, /, *values, **named):
            if named or len(values) != len(cls._fields):
                defaults = cls._field_defaults
                try:
                    values += tuple(
                        named.pop(field) if field in named else defaults[field]
                        for field in cls._fields[len(values) :]
                    )
                except KeyError as missing:
                    raise TypeError(f"{cls.__name__} needs a value for {missing}") from None
                if named or len(values) != len(cls._fields):
                    raise TypeError(f"{cls.__name__} takes one value for each of {cls._fields}")
            return tuple.__new__(cls, values)

        @classmethod
        def _make(cls, values):
            made = tuple.__new__(cls, values)
            if len(made) != len(cls._fields):
                raise TypeError(f"{cls.__name__} takes one value for each of {cls._fields}")
            return made

        def _replace(self, /, **changes):
            changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise TypeError(f"{type(self).__name__} has no field {min(changes)!r}")
            return changed

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            values = ", ".join(f"{field}={value!r}" for field, value in self._asdict().items())
            return f"{type(self).__name__}({values})"


__all__ = ["TYPE_CHECKING", "Any", "Literal", "NamedTuple", "Protocol", "Self", "TypeVar"]
