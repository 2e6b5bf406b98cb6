from tests.support.examples import given

SET_UP = {"enable": given("!disable topic games")}
