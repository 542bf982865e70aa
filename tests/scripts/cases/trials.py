from tests.scripts.case import Case

PLAN = {"analysis": "trial_size"}
SHARES = {"measure": "share", "share": 0.8, "other_share": 0.8}
CASES = {
    "visits": Case(PLAN | {"difference": 3, "sd": 10}, {"result": "n"}),
    "margin": Case(PLAN | SHARES | {"design": "non_inferiority", "margin": 10}, {"result": "n"}),
}
