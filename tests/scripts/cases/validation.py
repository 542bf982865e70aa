from tests.scripts.case import Case


def scored(analysis, outcome, **options):
    model = {"analysis": analysis, "id": "model", "outcome": outcome, "terms": ["x", "gappy", "arm"]}
    recipe = {"analysis": "validation", "model": "model", **options}
    early = {"filter": [{"column": "z", "test": "above", "values": [2.5]}]}
    return Case(recipe, {"performance": "estimate ci_low ci_high"}, before=(model | early,))


CASES = {
    "yes_no": scored("glm", "cured", threshold=0.4, confidence=0.9),
    "number": scored("linear", "u"),
    "categories": scored("glm", "group"),
}
