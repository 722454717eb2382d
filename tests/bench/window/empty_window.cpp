// The yardstick for start-up: a Qt window of Tensorloupe's size that ends once it is painted.

#include <QApplication>
#include <QWidget>

namespace {

class EmptyWindow : public QWidget {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QMetaObject::invokeMethod(
            this, [] { QApplication::exit(); }, Qt::QueuedConnection);
    }
};

}  // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    EmptyWindow window;
    window.resize(1400, 900);
    window.show();
    return QApplication::exec();
}
