"""PyInstaller runs this for any program that imports `engine`, and reads the names that it sets."""

from engine.bundling import data_files, modules

hiddenimports = modules()
datas = data_files()
