#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <QJsonArray>
#include <QJsonDocument>
#include <QProcess>
#include <QTest>
#include <QtEndian>

#include <future>

#include "app/link/open_message.h"
#include "app/link/window_link.h"
#include "tests/app/program_run.h"
#include "tests/ui/window_driver.h"
#include "ui/common/text.h"

using namespace loupe;
using namespace loupe::test;
using namespace std::chrono_literals;
using app::WindowLink;

namespace fs = std::filesystem;

namespace {

/// Runs `work` on another thread, as another process would, while this one answers.
template <class Work>
auto elsewhere(Work work) {
    auto result = std::async(std::launch::async, work);
    while (result.wait_for(1ms) != std::future_status::ready) QCoreApplication::processEvents();
    return result.get();
}

bool hands_over(const std::string& name, const QString& kind = "note", std::chrono::milliseconds patience = 30s) {
    return elsewhere([&] { return WindowLink(name).hand_over(kind, {{"text", "hello"}}, patience); });
}

/// Keeps the requests of the kind "note".
struct NoteTaker {
    explicit NoteTaker(const std::string& name) : link(name) {
        const auto take = [this](const QJsonObject& request) {
            return [this, request] { notes << request["text"].toString(); };
        };
        link.serve(context, {{"note", take}});
    }

    QStringList notes;
    QObject context;
    WindowLink link;
};

/// Empty if none comes.
QJsonObject reply_to(const std::string& name, const QByteArray& json, std::optional<quint32> stated_bytes = {}) {
    return elsewhere([&] {
        const auto deadline = app::Deadline::clock::now() + 30s;
        const auto connection = app::LocalConnection::to(name);
        std::string length(sizeof(quint32), '\0');
        qToLittleEndian(stated_bytes.value_or(json.size()), length.data());
        if (!connection->write(length + json.toStdString(), deadline) || !connection->read(length, deadline))
            return QJsonObject();
        std::string reply(qFromLittleEndian<quint32>(length.data()), '\0');
        connection->read(reply, deadline);
        return QJsonDocument::fromJson(QByteArray::fromStdString(reply)).object();
    });
}

}  // namespace

/// What happens before the window is there: finding a running one, or a display.
class WindowStartTest : public QObject {
    Q_OBJECT

    fs::path sockets(const char* parent = "run") const {
        return *folder_ / parent / ("tensorloupe-" + std::to_string(::geteuid()));
    }

    Answer start(const QStringList& arguments) const {
        return elsewhere([&] { return run_program(arguments, folder_->path()); });
    }

    /// It has no number, so no server is ever tried.
    static void name_a_display() { qputenv("DISPLAY", "nowhere"); }

    std::unique_ptr<ScratchFolder> folder_;

private slots:
    void init() {
        folder_ = std::make_unique<ScratchFolder>();
        folder_->write("a.npy", npy_of(counting_floats({3, 4}).view()));
        for (const auto& [variable, name] : {std::pair{"XDG_RUNTIME_DIR", "run"},
                                             {"TMPDIR", "tmp"},
                                             {"XDG_CONFIG_HOME", "config"},
                                             {"XDG_DATA_HOME", "data"}}) {
            fs::create_directory(*folder_ / name);
            fs::permissions(*folder_ / name, fs::perms::owner_all);
            qputenv(variable, (*folder_ / name).c_str());
        }
        for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE"})
            qunsetenv(variable);
    }

    void cleanup() { qunsetenv("TMPDIR"); }

    void the_first_start_listens_and_the_next_hands_over() {
        NoteTaker first("w");
        QVERIFY(!first.link.hand_over("note", {}, 30s));
        QVERIFY(hands_over("w"));
        QCOMPARE(first.notes, QStringList("hello"));
        QVERIFY(!hands_over("another-display"));
    }

    void another_window_takes_over_when_the_first_closes() {
        NoteTaker first("w");
        NoteTaker second("w");
        QVERIFY(first.link.claim());
        QVERIFY(!second.link.claim());
        first.link.close();
        QVERIFY(!fs::exists(sockets() / "w"));
        QVERIFY(second.link.claim());
        QVERIFY(hands_over("w"));
        QCOMPARE(second.notes.size(), 1);
    }

    void replaces_the_socket_of_a_window_that_was_killed() {
        QVERIFY(WindowLink("w").claim());
        sockaddr_un address{};
        address.sun_family = AF_UNIX;
        std::ranges::copy((sockets() / "w").string(), address.sun_path);
        const int stale = ::socket(AF_UNIX, SOCK_STREAM, 0);
        QCOMPARE(::bind(stale, reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
        ::close(stale);
        QVERIFY(fs::is_socket(sockets() / "w"));

        NoteTaker next("w");
        QVERIFY(!next.link.hand_over("note", {}, 30s));
        QVERIFY(hands_over("w"));
    }

    void a_window_that_answers_too_late_does_not_open_the_file_as_well() {
        NoteTaker hung("w");
        QVERIFY(hung.link.claim());
        // No events are handled meanwhile.
        QVERIFY(!WindowLink("w").hand_over("note", {{"text", "late"}}, 50ms));
        QVERIFY(hands_over("w"));
        QCOMPARE(hung.notes, QStringList("hello"));
    }

    void listens_only_in_a_folder_that_is_this_users_alone() {
        WindowLink link("w");
        QVERIFY(link.claim());
        QCOMPARE(fs::status(sockets()).permissions(), fs::perms::owner_all);
        link.close();

        fs::permissions(sockets(), fs::perms::others_exec, fs::perm_options::add);
        QVERIFY(link.claim());
        QVERIFY(!fs::exists(sockets() / "w") && fs::is_socket(sockets("tmp") / "w"));
        link.close();

        fs::remove_all(sockets());
        fs::create_directory_symlink(*folder_ / "data", sockets());
        QVERIFY(link.claim());
        QVERIFY(fs::is_empty(*folder_ / "data"));
    }

    void refuses_other_versions_and_nonsense_and_carries_on() {
        NoteTaker window("w");
        QVERIFY(window.link.claim());
        QCOMPARE(reply_to("w", R"({"version": 2, "request": "note"})"),
                 QJsonObject({{"version", 1}, {"taken", false}, {"reason", "this window speaks version 1"}}));
        QCOMPARE(reply_to("w", "\xff not JSON")["taken"], false);
        QCOMPARE(reply_to("w", "{}", 0xffffffff), QJsonObject());
        QVERIFY(!hands_over("w", "dance"));
        QCOMPARE(window.notes, QStringList());
        QCOMPARE(reply_to("w", R"({"version": 1, "request": "note", "text": "a", "later": 1})")["taken"], true);
        QCOMPARE(window.notes, QStringList("a"));
    }

    void a_message_keeps_a_name_that_is_not_utf8() {
        const fs::path path = "/data/caf\xe9 100%.npy";
        QCOMPARE(app::requests_in(app::open_message({{.path = path}})).at(0).path, path);
        QVERIFY_THROWS_EXCEPTION(Error, app::requests_in({{"files", QJsonArray{QJsonObject{{"path", "a.npy"}}}}}));
        QVERIFY_THROWS_EXCEPTION(Error, app::requests_in({}));
    }

    void the_program_sends_its_files_and_options_to_the_running_window() {
        name_a_display();
        WindowDriver user;
        QObject context;
        WindowLink link(WindowLink::usual_name());
        app::take_files(link, context, user.window());

        QCOMPARE(start({"a.npy", "-v", "x.T", "--mode", "lines"}).status, 0);
        user.settle();
        QCOMPARE(user.expression(), "x.T");
        QCOMPARE(user.page().mode(), ui::Mode::Lines);

        folder_->write("b.bin", std::string("..\0\1\0\2\0\3\1\0", 10));
        QCOMPARE(start({"b.bin", "--dtype", ">i2", "--shape", "-1,2", "--offset", "2", "--order", "F"}).status, 0);
        user.settle();
        user.press("Right");
        QCOMPARE(user.fact("Value"), "3");

        // These go on to look for the display.
        for (const QStringList& own : {QStringList{"a.npy", "--new-window"},
                                       {"a.npy", "--screenshot", "a.png"},
                                       {"a.npy", "--memory", "1G"},
                                       {"/dev/stdin"},
                                       {}})
            QVERIFY2(start(own).errors.contains("display"), qPrintable(own.join(' ')));
        user.command("about");
        QVERIFY(start({"a.npy"}).errors.contains("display"));
        QCOMPARE(user.tabs().size(), 2);
    }

    void a_window_that_nobody_sees_is_not_linked() {
        QCOMPARE(WindowLink::usual_name(), "");
        name_a_display();
        QVERIFY(!WindowLink::usual_name().empty());
        qputenv("QT_QPA_PLATFORM", "offscreen");
        QVERIFY(!WindowLink(WindowLink::usual_name()).claim());
    }

    void without_a_display_it_points_to_the_subcommands() {
        const Answer none = start({"a.npy"});
        QCOMPARE(none.status, 2);
        QVERIFY(none.errors.startsWith("tensorloupe: there is no display"));
        QVERIFY(none.errors.contains("`tensorloupe ls FILE`"));
        QVERIFY(!fs::exists(sockets()));
        QVERIFY(start({"a.npy", "--screenshot", "a.png"}).errors.contains("QT_QPA_PLATFORM=offscreen"));

        name_a_display();
        const Answer unreachable = start({"a.npy"});
        QCOMPARE(unreachable.status, 2);
        QVERIFY2(unreachable.errors.contains("`tensorloupe ls FILE`"), qPrintable(unreachable.errors));

        qputenv("QT_QPA_PLATFORM", "offscreen");
        QCOMPARE(start({"a.npy", "--screenshot", "a.png"}).status, 0);
        QVERIFY(!QImage(ui::path_text(*folder_ / "a.png")).isNull());
    }

    void every_help_has_examples_whose_flags_it_lists() {
        const QString help = start({"--help"}).output;
        QStringList forms("");
        for (const auto& line :
             QRegularExpression(R"(\n  ([a-z]+)  +[A-Z])").globalMatch(help.section("\n\nWithout", 0, 0)))
            forms << line.captured(1);
        QVERIFY(forms.contains("ls") && forms.contains("devices"));
        for (const QString& form : forms) {
            const QString text = form.isEmpty() ? help : start({form, "--help"}).output;
            const QString examples = text.section("Examples:", 1);
            QVERIFY2(examples.count("\n  tensorloupe " + form) >= 2, qPrintable(form));
            if (form.isEmpty()) continue;
            for (const auto& flag : QRegularExpression(R"( (--[a-z-]+))").globalMatch(examples))
                QVERIFY2(text.section("Examples:", 0, 0).contains(flag.captured(1)), qPrintable(flag.captured(1)));
        }
    }
};

QTEST_MAIN(WindowStartTest)
#include "window_start_test.moc"
