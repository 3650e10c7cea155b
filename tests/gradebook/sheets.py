"""Invented downloads of one class."""

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Softmax (12),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only)
"Okoro, Mina",5501,0042117,mokoro,A,3.00,,60
김민수,5502,0042118,mkim,A,4.00,17.00,80
"Student, Test",9,,abc123,A,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 7312,Mina Okoro,mokoro@example.edu,Submitted,,20.00,Yes,-,-,- see me
Participant 7313,김민수,mkim@example.edu,No submission,17.00,20.00,Yes,-,-,
"""
MOODLE_GERMAN = """\
ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;Abgabe;Bewertet
Teilnehmer/in7312;Mina Okoro;mokoro@example.edu;Abgegeben;;20,00;Ja;-;-
Teilnehmer/in7313;김민수;mkim@example.edu;Keine Abgabe;17,00;20,00;Ja;-;-
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Total [Total Pts: up to 25 Score] |1"\t\
"Softmax [Total Pts: 20 Score] |204518"
"Okoro"\t"Mina"\t"mokoro"\t"0042117"\t"3"\t"Needs Grading"
"김"\t"민수"\t"mkim"\t"0042118"\t"21"\t"17.00"
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Softmax Points Grade <Numeric MaxPoints:20 Weight:5>,\
End-of-Line Indicator
#0042117,#mokoro,Okoro,Mina,,#
#0042118,#mkim,김,민수,17,#
"""
CANVAS_SPLIT = """\
LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Softmax (12),Current Score
    Points Possible,,,,,,20.00,(read only)
Okoro,Mina,5501,0042117,mokoro,A,,60
de prueba,Estudiante,9,,3f786850e387550fdab836ed7e6dc881de23001b,A,,
"""
BLACKBOARD_DUTCH = """\
Achternaam,Voornaam,Gebruikersnaam,Studentnummer,Laatste toegang,\
Softmax [Totaal aantal punten: 20 Score] |204518
Okoro,Mina,mokoro,0042117,2026-03-01,
"""


def moodle_in_finnish(named=True, groups=False):
    """Participants 7312 and 7313, in the groups Punainen and Sininen. Comments are numbers."""
    rows = [
        ["Tunniste", "Koko nimi", "Sposti", "Tila", "Ryhmä", "Arviointi", "Enimmäisarvo"],
        ["Osallistuja 7312", "Mina Okoro", "m@example.edu", "Palautettu", "Punainen", "", "20"],
        ["Osallistuja 7313", "Bo Lind-Ek", "b@example.edu", "Palautettu", "Sininen", "", "20"],
    ]
    ends = ["Muutettavissa,Palautus,Arvioitu,Palaute", "Kyllä,-,-,5", "Kyllä,-,-,5"]
    columns = [0, *[1, 2] * named, 3, *[4] * groups, 5, 6]
    return "".join(",".join([*(r[i] for i in columns), end]) + "\n" for r, end in zip(rows, ends))


def with_columns(text, order):
    return "".join(",".join(line.split(",")[order]) + "\n" for line in text.splitlines())


def with_units(text):
    header, rest = text.split("\n", 1)
    return f"{header}\n{','.join(['(text)'] * (header.count(',') + 1))}\n{rest}"
