#include "ui/common/settings_file.h"

#include <QFileInfo>
#include <QSettings>

namespace loupe::ui {
namespace {

constexpr qint64 largest_settings_bytes = 1 << 20;

QSettings open_settings() {
    return {QSettings::IniFormat, QSettings::UserScope, "tensorloupe", "window"};
}

bool is_marked_read_only(const QFileInfo& file) {
    return file.exists() && (!file.isWritable() || !file.permission(QFile::WriteOwner));
}

}  // namespace

QString settings_path() {
    // Opening the real one would read it, which is too early for a pipe or a huge file.
    const QSettings beside(QSettings::IniFormat, QSettings::UserScope, "tensorloupe", "none");
    return QFileInfo(beside.fileName()).path() + "/window.ini";
}

StoredSettings read_settings(int own_version, const std::function<bool(const QString&, const QVariant&)>& fits) {
    const QFileInfo facts(settings_path());
    if (facts.exists() && (!facts.isFile() || facts.size() > largest_settings_bytes)) return {.is_damaged = true};
    const QSettings file = open_settings();
    const QStringList keys = file.allKeys();
    const int version = file.value("version", own_version).toInt();
    StoredSettings stored{.is_damaged = version < 1 || (facts.exists() && file.status() != QSettings::NoError)};
    for (const QString& key : keys) {
        if (!key.isEmpty() && fits(key, file.value(key))) {
            stored.values[key] = file.value(key);
        } else if (version <= own_version) {
            stored.is_damaged = true;
        }
    }
    return stored;
}

bool write_settings(int own_version, const QVariantMap& values) {
    if (is_marked_read_only(QFileInfo(settings_path()))) return false;
    QSettings file = open_settings();
    for (auto entry = values.begin(); entry != values.end(); ++entry) file.setValue(entry.key(), entry.value());
    if (file.value("version").toInt() < 1) file.setValue("version", own_version);
    file.sync();
    return file.status() == QSettings::NoError;
}

QString set_settings_aside() {
    const QString path = settings_path();
    QString aside = path + ".damaged";
    for (int number = 2; QFileInfo::exists(aside); ++number) aside = path + ".damaged-" + QString::number(number);
    return !is_marked_read_only(QFileInfo(path)) && QFile::rename(path, aside) ? aside : QString();
}

}  // namespace loupe::ui
