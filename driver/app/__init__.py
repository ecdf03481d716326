"""The app that `quoth serve` opens: pages made on the server, over one long-lived `Agent`.

`gate` decides who gets in, `views` turn a `Visit` into a page, and `activities` holds the work
that outlasts a request. Every page works from its URL alone; the scripts only make it smoother.
"""
