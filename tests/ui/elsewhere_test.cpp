// The window on files behind URLs, and on the arrays of a real Python program.
#include <QMimeData>
#include <QProcess>
#include <QTest>

#include "tests/support/web/web_server.h"
#include "tests/ui/window_driver.h"
#include "ui/common/text.h"

using namespace loupe;
using namespace loupe::test;

namespace {

/// Takes lines of Python, with NumPy as `np`. `serve` stands in for `show`, whose window would be another.
class Python {
public:
    Python() {
        process_.setProcessChannelMode(QProcess::ForwardedErrorChannel);
        process_.start(qEnvironmentVariable("LOUPE_PYTHON"), {"-B", "-u", "-c", R"(
import sys, numpy as np
from tensorloupe._server import Server
def serve(x, name, editable=False):
    global server
    server = Server(x, name, editable)
    return server.listen()
for line in sys.stdin:
    *statements, last = line.split("; ")
    exec("\n".join(statements))
    print(eval(last))
)"});
    }
    ~Python() { kill(); }
    Python(const Python&) = delete;
    Python& operator=(const Python&) = delete;

    QString run(const QByteArray& line) {
        process_.write(line + "\n");
        while (!process_.canReadLine() && process_.waitForReadyRead(60'000)) {
        }
        return process_.readLine().trimmed();
    }
    void kill() {
        process_.kill();
        process_.waitForFinished();
    }

private:
    QProcess process_;
};

void open_address(WindowDriver& user, const QString& address) {
    user.window().open({{.path = ui::path_of(address)}});
    user.settle();
}

}  // namespace

class ElsewhereTest : public QObject {
    Q_OBJECT

    const ScratchFolder served_;
    WebServer server_{served_.path()};

    QString url(const char* name) const { return ui::text_of(server_.url(name)); }

private slots:
    void init() {
        server_.meddle({});
        const bool needs_python = QByteArray(QTest::currentTestFunction()).contains("python");
        if (needs_python && qEnvironmentVariableIsEmpty("LOUPE_PYTHON"))
            QSKIP("there is no Python with NumPy and pytest");
    }

    void initTestCase() {
        const std::string head = npy_bytes("{'descr': '<f4', 'fortran_order': False, 'shape': (4000, 4000)}", {});
        std::filesystem::resize_file(served_.write("a.npy", head), head.size() + 64'000'000);
    }

    void a_typed_url_fetches_only_the_screen_until_a_click() {
        WindowDriver user;
        server_.forget();
        user.press("Ctrl+U");
        QVERIFY(user.fill_form({{"URL", "a.npy"}}).contains("http://"));
        QCOMPARE(user.fill_form({{"URL", " http://me:secret@" + url("a.npy?key=secret ").mid(7)}}), "");
        user.pause();
        user.press("Down Right Ctrl+I");
        user.pause();
        user.press("Ctrl+W");
        QCOMPARE(user.page().mode(), ui::Mode::Values);
        QCOMPARE(user.fact("Value"), "0.0");
        QVERIFY(server_.sent_bytes() < 4 << 20);
        QCOMPARE(user.settings().recent_files(), QStringList{url("a.npy")});

        user.click_fact("Not read yet", "Statistics");
        user.pause();
        QCOMPARE(user.fact("Zeros", "Statistics"), "16,000,000");
        user.type("1");
        QVERIFY(user.notice().contains("behind a URL"));
    }

    void a_link_can_be_dropped() {
        WindowDriver user;
        QMimeData link;
        link.setUrls({QUrl(url("a.npy"))});
        user.drop_data(link);
        QCOMPARE(user.tabs(), QStringList{"a.npy"});
    }

    void a_server_without_ranges_offers_a_download() {
        server_.meddle([this](const auto& request, auto& reply) { reply = server_.whole_file(request.target); });
        WindowDriver user;
        open_address(user, url("a.npy"));
        QVERIFY(user.notice().contains("must be downloaded") && !user.notice().contains("curl"));
        QVERIFY(user.choose_file([&] { user.take_offer("Download…"); }, user.folder() / "b.npy"));
        user.settle();
        QCOMPARE(user.model().document()->path(), user.folder() / "b.npy");
    }

    void python_gets_the_edits_on_saving_and_hears_of_the_closing() {
        Python python;
        WindowDriver user;
        open_address(user, python.run("x = np.zeros((3, 4), 'f4'); serve(x, 'w', True)"));
        QCOMPARE(user.tabs(), QStringList{"w"});
        user.enter("Ctrl+G", "1, 2");
        user.enter("", "7.5");
        user.enter("Ctrl+G", "0, 0");
        user.enter("", "+= 1");
        QCOMPARE(python.run("x[0, 1] = 9; x.sum()"), "9.0");
        user.press("Ctrl+S");
        QCOMPARE(python.run("x[:2].tolist()"), "[[1.0, 9.0, 0.0, 0.0], [0.0, 0.0, 7.5, 0.0]]");
        QVERIFY(!user.model().document()->is_modified());
        user.enter("Ctrl+G", "0, 0");
        QCOMPARE(user.fact("Value"), "1.0");
        QVERIFY(user.settings().recent_files().isEmpty());

        QCOMPARE(python.run("server.ended.is_set()"), "False");
        user.press("Ctrl+W");
        QCOMPARE(python.run("server.ended.wait(60)"), "True");
    }

    void a_python_update_keeps_the_view_and_close_ends_the_tab() {
        Python python;
        WindowDriver user;
        open_address(user, python.run("x = np.arange(24).reshape(2, 3, 4); serve({'net': {'w': x}}, 'model')"));
        user.enter("Ctrl+L", "x[1].T");
        user.enter("Ctrl+G", "2, 1");
        QCOMPARE(user.fact("Value"), "18");
        user.type("5");
        QVERIFY(user.notice().contains("editable=True"));
        python.run("server.update({'net': {'w': x * 2}})");
        QTRY_COMPARE_WITH_TIMEOUT(user.fact("Value"), "36", 60'000);
        QCOMPARE(user.expression(), "x[1].T");
        QCOMPARE(python.run("server.ended.is_set()"), "False");
        python.run("server.close()");
        QTRY_VERIFY_WITH_TIMEOUT(user.tabs().isEmpty(), 60'000);
    }

    void statistics_keep_up_with_a_flood_of_updates() {
        Python python;
        WindowDriver user;
        open_address(user, python.run("serve(np.zeros((4, 4)), 'w')"));
        python.run("flood = lambda: [server.update(np.full((4, 4), 7.0)) for _ in iter(server.ended.is_set, True)]; 0");
        python.run("__import__('threading').Thread(target=flood, daemon=True).start()");
        QTRY_COMPARE_WITH_TIMEOUT(user.fact("Mean", "Statistics"), "7", 60'000);
    }

    void the_window_outlives_python() {
        Python python;
        WindowDriver user;
        open_address(user, python.run("serve(np.ones((3, 3, 3)), 'w')"));
        python.kill();
        QTRY_VERIFY_WITH_TIMEOUT(user.banner("disk").contains("The source of w is gone"), 60'000);
        user.enter("Ctrl+L", "x[2]");
        QVERIFY(user.notice().contains("its source is gone"));
        user.drop_values(counting_floats({2, 2}).view());
        QCOMPARE(user.fact("Value"), "0.0");
    }

    void a_lazy_python_array_is_not_scanned_and_its_exception_is_shown() {
        Python python;
        WindowDriver user;
        python.run(
            "asked = []; get = lambda self, index: asked.append(index) or np.zeros((9000, 9000), 'u1')[index]; 0");
        open_address(
            user, python.run("serve(type('Lazy', (), dict(shape=(9000, 9000), dtype='u1', __getitem__=get))(), 'w')"));
        user.pause();
        QCOMPARE(python.run("max(part.stop for index in asked for part in index)"), "128");
        python.run("asked = None; 0");
        user.press("Ctrl+End");
        QVERIFY(user.notice().contains("AttributeError: 'NoneType' object has no attribute 'append'"));
    }

    void two_python_arrays_open_as_a_comparison() {
        Python python;
        WindowDriver user;
        const QString a = python.run("a = serve(np.zeros(5), 'a'); first = server; a");
        const QString b = python.run("serve(np.arange(5.0) // 4, 'b')");
        user.window().open({{.path = ui::path_of(a), .compares = true}, {.path = ui::path_of(b), .compares = true}});
        QTRY_COMPARE_WITH_TIMEOUT(user.tabs().size(), 2, 60'000);
        user.pause();
        user.press("F7");
        QCOMPARE(user.fact("In view"), "[4]");
        user.press("Ctrl+W");
        QCOMPARE(python.run("first.ended.is_set() or server.ended.is_set()"), "False");
        user.press("Ctrl+W");
        QCOMPARE(python.run("first.ended.wait(60) and server.ended.wait(60)"), "True");
    }
};

QTEST_MAIN(ElsewhereTest)
#include "elsewhere_test.moc"
