#pragma once

#include <QVariantMap>

#include <functional>

/// The INI file behind Settings.
namespace loupe::ui {

struct StoredSettings {
    QVariantMap values;
    /// Whether some of the file made no sense, and is missing from `values`.
    bool is_damaged = false;
};

QString settings_path();

/// `fits` says whether a value suits its key. A file of a later version may hold others, which is no damage.
StoredSettings read_settings(int own_version, const std::function<bool(const QString&, const QVariant&)>& fits);

/// Merges the values into the file. Returns false, and leaves it alone, if it is read-only or cannot be written.
bool write_settings(int own_version, const QVariantMap& values);

/// Gives the file a name that is free, so that nothing in it is lost. Returns that, or "" if it cannot be moved.
QString set_settings_aside();

}  // namespace loupe::ui
