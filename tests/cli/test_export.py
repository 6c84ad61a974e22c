def test_export_takes_column_options_and_spares_its_input(cli, tmp_path):
    log, out = tmp_path / "log.csv", tmp_path / "out.csv"
    log.write_text("x,y,z\na,b,b\n")
    columns = ("--first", "x", "--second", "y", "--winner", "z")
    assert cli("export", log, out, *columns)[:2] == (0, "")
    assert out.read_text() == 'left,right,winner\n"a","b","right"\n'
    assert cli("export", log, out, *columns, "--what", "standings")[0] == 0
    assert out.read_text().startswith("rank,name,score")
    code, _, message = cli("export", log, log, *columns)
    assert code == 2 and "is the input" in message
