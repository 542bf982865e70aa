"""`user_path.py add|remove FOLDER` changes the user's PATH. NSIS would cut a long one short, so it runs this."""

import sys

if sys.platform == "win32":
    import winreg

    verb, folder = sys.argv[1:]
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        others = [each for each in path.split(";") if each.lower() != folder.lower()] if path else []
        winreg.SetValueEx(key, "Path", 0, kind, ";".join([*others, folder] if verb == "add" else others))
