"""The routes. A form is posted, saved, and answered with the screen to show next."""
