"""Hand lessons out and mark them. ``wavelab assign``, ``grade`` and ``review`` are the way in.

Reading
    ``lessons`` makes the handouts. ``submissions`` and ``cells`` read what came back, and
    ``layouts`` and ``revisions`` say whose it is.
Marking code
    ``plan`` picks the code to run, ``sandbox`` has a ``worker`` process run it in ``confinement``,
    and ``marking`` judges what it returned.
Gathering written work
    ``answers`` finds it in a notebook, ``typesetting`` and ``pictures`` make it ready to show, and
    ``gathering`` puts it into the class's ``record``, which also takes the marks of the code.
A person's points
    They are kept in ``tables``, which ``spreadsheets`` reads, and ``points`` matches their rows
    with the answers. In a browser, they go through ``server`` to ``entries``.
Results
    From the record and the points, ``outputs`` writes the ``reports``, the ``pages`` and the
    ``gradebook``.
"""
