"""`quoth search`."""

from argparse import Namespace
from dataclasses import asdict

from driver.cli import DONE
from driver.cli.arguments import scope_options
from pkb import PKB
from pkb.search.terms import keywords


def search(arguments: Namespace) -> int:
    query = " ".join(arguments.query)
    with PKB(arguments.db, offline=arguments.offline) as pkb:
        pkb.load_model()
        # Half of a search's time goes on loading the model, so all else is loaded meanwhile.
        from driver.cli.hits import print_hits
        from driver.cli.terminal import print_json

        keywords(query)  # which loads the lists of function words
        hits = pkb.search(query, arguments.limit, kinds=arguments.kind, **scope_options(arguments))
    if arguments.json:
        print_json([asdict(hit) for hit in hits])
    else:
        print_hits(hits, query)
    return DONE
