"""explore draws cases of over a million elements, whose narrowed float64 is no new find."""


def test_a_large_float64_case_is_held_to_its_prediction(space):
    picked = 'picked=[Case("it", {"x": np.r_[1e300, np.zeros(2**20)]})]'
    space.describe_op("minus", "Neg", "lambda x: {'y': -x}", f'x=Tensor(["float64"]), {picked}')
    done = space.run("test", "--case=minus-it", "-n0")
    assert list(done.statuses().values()) == ["known"], done.text
