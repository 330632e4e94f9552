"""Results drawn with matplotlib, which nothing else imports, and the page that holds them."""
