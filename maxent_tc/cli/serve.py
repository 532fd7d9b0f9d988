"""maxent-tc serve"""

from __future__ import annotations

import argparse

from ..errors import MaxentError, PluginError
from ..output.language import language_of
from ..support import registry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a file written by train; replace it to change the model")
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)"
    )
    parser.add_argument(
        "--port", type=int, default=8000, metavar="N", help="0 takes a free one (default: 8000)"
    )
    parser.add_argument("--language", help="of the page: en or zh (default: the locale's)")
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a further Host name to answer on loopback, such as a proxy's; may repeat",
    )


def run(arguments: argparse.Namespace) -> None:
    if not 0 <= arguments.port <= 65535:
        raise MaxentError(f"--port takes a number from 0 to 65535, not {arguments.port}")
    language = language_of(arguments.language)
    serve = registry.service("serve")
    if serve is None:
        how = registry.how_to_get("'.[serve]' in the folder of maxent_tc's source")
        raise PluginError(f"serve needs maxent_tc's plugins and its 'serve' extra: {how}")
    serve(arguments.model, arguments.host, arguments.port, language, arguments.allow_host)
