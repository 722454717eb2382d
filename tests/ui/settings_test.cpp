#include <QSettings>
#include <QTest>

#include <random>

#include "tests/ui/window_driver.h"
#include "ui/common/settings_file.h"
#include "ui/common/text.h"

using namespace loupe;
using namespace loupe::test;

namespace fs = std::filesystem;

namespace {

const std::string settings_name = "tensorloupe/window.ini";

/// A window that starts with these bytes as its settings.
struct Restarted {
    explicit Restarted(std::string_view bytes, fs::perms rights = fs::perms::owner_read | fs::perms::owner_write) {
        fs::create_directory(home / "tensorloupe");
        fs::permissions(home.write(settings_name, bytes), rights);
        QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, ui::path_text(home.path()));
        user.restart();
    }

    ScratchFolder home;
    WindowDriver user;
};

}  // namespace

class SettingsTest : public QObject {
    Q_OBJECT

private slots:
    void damaged_settings_fall_back_and_are_set_aside_data() {
        QTest::addColumn<QByteArray>("bytes");
        QByteArray noise;
        for (std::mt19937 random(1); noise.size() < 4096;) noise += static_cast<char>(random());
        QTest::newRow("noise") << noise;
        QTest::newRow("zeros") << QByteArray(4096, '\0');
        QTest::newRow("huge") << QByteArray(2 << 20, '\n');
        QTest::newRow("cut") << QByteArray("[General]\nversion=1\ntheme=da");
        QTest::newRow("version") << QByteArray("version=soon\n");
        QTest::newRow("switch") << QByteArray("[show]\nminimap=perhaps\n");
        QTest::newRow("recent") << QByteArray("recent_files=@Size(1 2)\n");
        QTest::newRow("layout") << QByteArray(R"(layout\panes=@ByteArray(\0\0\0\xff\0\0\0\x1\x7f\xff\xff\xff))");
    }

    void damaged_settings_fall_back_and_are_set_aside() {
        QFETCH(const QByteArray, bytes);
        Restarted start(bytes.toStdString());
        QVERIFY2(start.user.notice().contains("back at their defaults"), qPrintable(start.user.notice()));
        QVERIFY(start.user.notice().endsWith("window.ini.damaged"));
        QCOMPARE(start.home.read(settings_name + ".damaged"), bytes.toStdString());
        QCOMPARE(start.user.settings().get<ui::ThemeChoice>(), ui::ThemeChoice::System);
        start.user.command("format hex");
        start.user.restart();
        QCOMPARE(start.user.notice(), "");
        QCOMPARE(start.user.settings().get<ui::NumberFormat>(), ui::NumberFormat::Hex);
    }

    void what_is_sound_in_damaged_settings_is_kept() {
        Restarted start("version=1\nnumber_format=hex\ntheme=plaid\n");
        QVERIFY(!start.user.notice().isEmpty());
        start.user.restart();
        QCOMPARE(start.user.notice(), "");
        QCOMPARE(start.user.settings().get<ui::NumberFormat>(), ui::NumberFormat::Hex);
    }

    void settings_of_a_later_version_are_not_damaged() {
        Restarted start("version=2\ntheme=plaid\nnovelty=3\n");
        QCOMPARE(start.user.notice(), "");
        start.user.command("format hex");
        start.user.restart();
        for (const char* line : {"version=2", "theme=plaid", "novelty=3", "number_format=hex"})
            QVERIFY2(start.home.read(settings_name).find(line) != std::string::npos, line);
    }

    void read_only_settings_are_used_and_left_alone() {
        const std::string bytes = "version=1\nnumber_format=hex\n";
        Restarted start(bytes, fs::perms::owner_read);
        QCOMPARE(start.user.settings().get<ui::NumberFormat>(), ui::NumberFormat::Hex);
        start.user.command("format scientific");
        QTRY_VERIFY_WITH_TIMEOUT(start.user.notice().contains("allow writing to " + ui::settings_path()), 60'000);
        QCOMPARE(start.user.settings().get<ui::NumberFormat>(), ui::NumberFormat::Scientific);
        start.user.restart();
        QCOMPARE(start.home.read(settings_name), bytes);
    }

    void damaged_settings_that_are_read_only_stay_where_they_are() {
        Restarted start("theme=plaid\n", fs::perms::owner_read);
        QVERIFY(start.user.notice().contains("remove " + ui::settings_path()));
        start.user.command("format hex");
        start.user.restart();
        QCOMPARE(start.home.read(settings_name), "theme=plaid\n");
    }

    void a_folder_for_settings_that_cannot_be_made_gets_a_note() {
        Restarted start("");
        fs::remove_all(start.home / "tensorloupe");
        start.home.write("tensorloupe", "in the way");
        start.user.restart();
        start.user.drop_values(counting_floats({2}).view());
        QTRY_VERIFY_WITH_TIMEOUT(start.user.notice().contains("cannot be saved"), 60'000);
        QCOMPARE(start.user.tabs(), QStringList("a.npy"));
    }
};

QTEST_MAIN(SettingsTest)
#include "settings_test.moc"
