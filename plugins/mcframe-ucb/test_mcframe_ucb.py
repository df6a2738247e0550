from mcframe_ucb import mcframe_plugins

from mcframe.testing import check_plugin


def test_keeps_to_the_contract():
    for plugin in mcframe_plugins():
        check_plugin(plugin)
