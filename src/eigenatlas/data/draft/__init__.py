"""The rules that decide what each column is. All guessing about columns happens here."""
