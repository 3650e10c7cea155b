"""`grade review`: the local web app for marking by hand."""
