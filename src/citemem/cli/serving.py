"""`citemem serve` and `citemem token`."""

from contextlib import closing, nullcontext, suppress

import click

from citemem.actions import tokens
from citemem.cli.common import chosen_profile, json_option, profile_option
from citemem.cli.group import Group
from citemem.cli.output import dim, say, show, show_json, show_table
from citemem.config import Config, check_name, find_home
from citemem.errors import InputError
from citemem.text.times import stamp
from citemem.text.words import counted


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8377,
    show_default=True,
    help="0 takes any free port.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--allow-host",
    "names",
    metavar="NAME",
    multiple=True,
    help="A public name to answer to, as behind a proxy. May be repeated.",
)
@click.option("--no-worker", is_flag=True, help="Leave Dream and compaction to `citemem worker`.")
@click.option("--verbose", is_flag=True, help="Log every request, as is done on PostgreSQL.")
@profile_option
def serve(port: int, host: str, names: tuple[str, ...], no_worker: bool, verbose: bool) -> None:
    """Start the dashboard, the HTTP API and MCP, and run Dream and compaction when due."""
    from citemem.web.logs import log_as_json
    from citemem.web.serving import background_worker, http_server, listen
    from citemem.web.site import LOOPBACK, Site

    check_name("profile", Config(find_home(), chosen_profile()).profile)
    site = Site(find_home(), chosen_profile(), names)
    with closing(site), listen(host, port) as listener:
        log_as_json(verbose=verbose or site.profiles.is_shared)
        server = http_server(site)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if host in LOOPBACK and not names:
            say(f"Open the dashboard: {address}/signin?key={site.tokens.new_link()}")
        else:
            # What a deployed server prints ends up in a log, which must not hold a sign-in link.
            say(f"Listening on {address}. Sign in with a token from `citemem token create`.")
        show(dim("The API is under /v1, and MCP at /mcp. Press Ctrl+C to stop."), err=True)
        with nullcontext() if no_worker else background_worker(site), suppress(KeyboardInterrupt):
            server.run([listener])


@click.group(cls=Group)
@profile_option
def token() -> None:
    """Create, list or revoke tokens for the HTTP API."""


@token.command()
@click.option("--agent", is_flag=True, help="For an agent: gated writes, and no repairs.")
@click.option("--name", default="", help="A label, for `citemem token list`.")
@click.option("--also", metavar="PROFILE", multiple=True, help="Another profile to cover.")
@click.option("--all-profiles", is_flag=True, help="Cover every profile, and create new ones.")
@click.option(
    "--rate-limit",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="Requests a minute; 0 means no limit. The default is the setting server.rate_limit.",
)
@json_option
@profile_option
def create(
    agent: bool,
    name: str,
    also: tuple[str, ...],
    all_profiles: bool,
    rate_limit: int | None,
    as_json: bool,
) -> None:
    """Print a new token for this profile. Only its hash is kept, so it is shown this once."""
    config = Config(find_home(), chosen_profile())
    if all_profiles and also:
        raise InputError("--all-profiles covers those of --also. Give one or the other.")
    token_id, secret = tokens.create_token(
        find_home(),
        "agent" if agent else "person",
        None if all_profiles else [config.profile, *also],
        name=name,
        rate_limit=config["server.rate_limit"] if rate_limit is None else rate_limit,
    )
    if as_json:
        show_json({"id": token_id, "token": secret})
    else:
        say(secret)


@token.command("list")
@json_option
@profile_option
def list_(as_json: bool) -> None:
    """List the tokens; with --profile, those that cover it."""
    found = tokens.list_tokens(find_home(), chosen_profile())
    if as_json:
        show_json(found)
    elif found:
        rows = (
            (t.id, t.kind, ", ".join(t.profiles), t.rate_limit or "any", stamp(t.created), t.name)
            for t in found
        )
        show_table(rows, ("Id", "For", "Profiles", "A minute", "Created", "Name"))
    else:
        show(dim("No tokens yet. `citemem token create` makes one."))


@token.command()
@click.argument("token_id", metavar="[ID]", required=False)
@click.option("--browsers", is_flag=True, help="Sign every browser out of the dashboard.")
@profile_option
def revoke(token_id: str | None, browsers: bool) -> None:
    """End a token at once, on every server. Give its id, or the token itself."""
    if not token_id and not browsers:
        raise InputError("Say which token. `citemem token list` shows their ids.")
    if token_id:
        tokens.revoke_token(find_home(), token_id)
        say("Revoked.")
    if browsers:
        say(f"Signed out {counted(tokens.sign_out_browsers(find_home()), 'browser')}.")
