import gc
import pickle

from tensorops import Transform

COUNTER = "local calls = 0; return function() calls = calls + 1; return calls end"


def test_unpickled_copies_share_one_run_of_the_script():
    sent = pickle.dumps(Transform(source=COUNTER))
    for calls in (1, 2, 3):
        assert pickle.loads(sent)() == calls
        gc.collect()


def test_copies_of_two_transforms_of_one_script_stay_apart():
    first, second = (pickle.dumps(Transform(source=COUNTER)) for _ in range(2))
    assert [pickle.loads(sent)() for sent in (first, first, second)] == [1, 2, 1]
