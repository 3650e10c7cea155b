"""Tables and dates, as people, spreadsheets and course sites write them."""
