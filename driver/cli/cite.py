"""`quoth cite`."""

from argparse import Namespace

from driver.cli import DONE
from driver.cli.arguments import scope_options
from driver.cli.terminal import remark
from pkb import PKB
from pkb.search.scope import Scope
from tools.exports import references
from tools.exports.attribution import is_retracted, short_name
from tools.workflows.cite import sources_to_cite


def cite(arguments: Namespace) -> int:
    pkb, scope = PKB(arguments.db), Scope.of(**scope_options(arguments))
    pkb.folders.sync(hurried=True)
    sources = sources_to_cite(pkb, arguments.ids, scope)
    print(references.write(sources, arguments.as_), end="")
    if not any(source.kind in ("page", "file") for source in sources):
        remark("There is nothing to cite. `quoth add` takes a DOI, a PDF or a bibliography.")
    for name in dict.fromkeys(short_name(source) for source in sources if is_retracted(source)):
        remark((f"{name} has been retracted.", "bold red"))
    return DONE
