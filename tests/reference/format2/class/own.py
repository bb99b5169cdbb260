import numpy as np

from wavelab.classroom import Exercise, Question, Simulation, Written


def centre(d):
    return d - np.median(d)


def cases(rng):
    yield {"d": np.array([1.0, -2.0, 90.0])}
    yield {"d": rng.standard_normal(8)}


EXERCISES = [
    Written(id="own-proof", rubric={"Expands $(a-b)^2$.": 1, "Concludes.": 2}, hints=["Expand."]),
    Exercise(
        id="own-centre",
        name="my_centre",
        points=2,
        truth=centre,
        cases=cases,
        also_right=[lambda d: d - np.sort(d)[len(d) // 2]],
        mistakes={"That is the mean.": lambda d: d - d.mean()},
        off_limits=[np.nanmedian],
        new_array=True,
        hints=["Subtract the median."],
    ),
    Question(id="own-sign", name="sign", points=1, answer="a", replies=dict(a="Yes.", b="No."), hints=[]),
    Simulation(
        id="own-mean",
        name="noisy_mean",
        points=2,
        truth=lambda n: {"the mean": (0.0, n**-0.5)},
        cases=lambda rng: [{"n": 100}],
        hints=[],
    ),
    Written(id="own-meaning", rubric={"Names the cause.": 2}),
]
