"""How many generated rosters keep every name: python -m tests.benchmarks.rosters"""

import random
import tempfile
from collections import Counter
from pathlib import Path

from grader.data.tables.table import encoding_notice
from grader.text import decode

# For each language: the encoding in which its Windows saves a CSV file, and parts of names.
NAMES = {
    "Korean": ("cp949", "김 이 박 최 정 강 조 윤", "민준 서연 지호 하은 도윤 수빈 예준 지우"),
    "Japanese": ("cp932", "山田 佐藤 鈴木 高橋 田中 伊藤 渡辺", "太郎 花子 一郎 美咲 さくら 翔太"),
    "Chinese": ("gbk", "王 李 张 刘 陈 杨 黄 赵", "伟 芳 秀英 子涵 浩然 欣怡 建国 静"),
    "Taiwanese": ("cp950", "陳 林 黃 張 李 王 吳 劉", "家豪 怡君 志明 雅婷 俊傑 淑芬 冠宇"),
    "Russian": ("cp1251", "Иван Мария Алексей Ольга Дмитрий", "Иванов Смирнова Кузнецов Попова"),
    "Polish": ("cp1250", "Łukasz Małgorzata Paweł Anna Michał", "Wójcik Dąbrowski Zając Woźniak"),
    "Czech": ("cp1250", "Jiří Tomáš Kateřina Petr Lukáš", "Novák Dvořák Černý Růžička Veselá"),
    "Turkish": ("cp1254", "Ayşe Mehmet Çağla Gökhan İbrahim", "Yılmaz Şahin Öztürk Doğan Kaya"),
    "Greek": ("cp1253", "Γιώργος Μαρία Νίκος Ελένη", "Παπαδόπουλος Νικολάου Γεωργίου Δήμου"),
    "Hebrew": ("cp1255", "דוד נועה יוסף תמר אורי", "כהן לוי מזרחי פרץ ביטון"),
    "French": ("cp1252", "Hélène François Chloé Jean Benoît", "Côté Lefèvre Martin Mérieux"),
    "German": ("cp1252", "Jürgen Anna Björn Käthe Lukas", "Müller Weiß Schröder Schmidt Jäger"),
    "Spanish": ("cp1252", "José María Iñaki Lucía Pablo", "García Muñoz Pérez Ibáñez Torres"),
    "Finnish": ("cp1252", "Päivi Väinö Aino Yrjö Juha", "Määttä Hämäläinen Virtanen Pöllänen"),
}
ENGLISH = ("Ann Smith", "Bob Lee", "Carl Jones", "Dana White")
SIZES = (1, 5, 30)


def rosters():
    """Thirty names, of which 1, 5 or all are in the language."""
    draw = random.Random(0)
    for language, (legacy, first, second) in NAMES.items():
        for size in SIZES * 10:
            names = [draw.choice(ENGLISH) for _ in range(30 - size)]
            space = "" if language in ("Korean", "Chinese", "Taiwanese") else " "
            for _ in range(size):
                names.append(draw.choice(first.split()) + space + draw.choice(second.split()))
            draw.shuffle(names)
            rows = "".join(f"s{i},{name}\r\n" for i, name in enumerate(names))
            yield language, legacy, size, f"student,name\r\n{rows}"


def shows_a_garbled_word(data, text, path):
    path.write_bytes(data)
    shown = (encoding_notice(path) or "").partition(".xlsx: ")[2].removesuffix(".")
    return any(word not in text for word in shown.split(", "))


def main():
    right, tried, unnoticed = Counter(), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for _, legacy, size, text in rosters():
            for encoding in ("utf-8", "utf-8-sig", "utf-16", legacy):
                kind = f"legacy, {size} of 30 names" if encoding == legacy else encoding
                data = text.encode(encoding)
                tried[kind] += 1
                if decode(data) == text:
                    right[kind] += 1
                else:
                    unnoticed[kind] += not shows_a_garbled_word(data, text, Path(folder, "a.csv"))
    for kind in tried:
        print(f"{kind:24} {right[kind]} of {tried[kind]}; wrong and not shown: {unnoticed[kind]}")


if __name__ == "__main__":
    main()
