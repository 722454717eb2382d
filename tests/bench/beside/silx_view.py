"""silx view on a file's first dataset, as an image: silx_view.py FILE STEPS.

It prints a line once the picture is drawn, and then the median milliseconds of so many steps along each axis.
"""

import os
import statistics
import sys
import time
from itertools import pairwise

from silx.app.view import main as program
from silx.gui import qt
from silx.gui.data import DataViews
from silx.gui.data.DataViewer import DataViewer
from silx.gui.data.NumpyAxesSelector import NumpyAxesSelector
from silx.gui.hdf5 import Hdf5TreeView
from silx.gui.plot import Plot2D


class User:
    def __init__(self, steps):
        self.steps = steps
        self.images_set = 0
        self.viewer = None

    def until_drawn(self, action):
        before = self.images_set
        action()
        while self.images_set == before or self.viewer.findChild(Plot2D)._getDirtyPlot():
            qt.QApplication.processEvents()
        qt.QApplication.processEvents()

    def open_first(self, window):
        tree = window.findChild(Hdf5TreeView)
        file = tree.model().index(0, 0)
        tree.expand(file)
        # Its own first choice for a volume is a table or a 3D view, which would be drawn in vain.
        self.viewer._DataViewer__userSelectedView = self.viewer.getViewFromModeId(DataViews.PLOT2D_MODE)
        tree.setCurrentIndex(tree.model().index(0, 0, file))
        window.displaySelectedData()

    def median_step_ms(self, axis):
        selector = self.viewer.findChild(NumpyAxesSelector)
        selection = [slice(None)] * 3
        selection[axis] = 100
        self.until_drawn(lambda: selector.setSelection(tuple(selection)))
        slider = selector._NumpyAxesSelector__axis[axis]
        marks = [time.perf_counter()]
        for _ in range(self.steps):
            self.until_drawn(lambda: slider.setValue(slider.value() + 1))
            marks.append(time.perf_counter())
        return statistics.median(b - a for a, b in pairwise(marks)) * 1e3

    def work(self, window):
        while not window.windowHandle().isExposed():
            qt.QApplication.processEvents()
        self.viewer = window.findChild(DataViewer)
        self.until_drawn(lambda: self.open_first(window))
        print("drawn", flush=True)
        for axis in range(3 if self.steps else 0):
            print(self.median_step_ms(axis), flush=True)
        os._exit(0)


def main(path, steps):
    user = User(int(steps))
    make_window, set_image = program.createWindow, DataViews._Plot2dView.setData

    def make_used_window(*arguments, **options):
        window = make_window(*arguments, **options)
        window.resize(1400, 900)
        qt.QTimer.singleShot(0, lambda: user.work(window))
        return window

    def set_counted_image(view, values):
        set_image(view, values)
        user.images_set += 1

    program.createWindow, DataViews._Plot2dView.setData = make_used_window, set_counted_image
    program.main(["silx view", "--fresh", path])


if __name__ == "__main__":
    main(*sys.argv[1:])
