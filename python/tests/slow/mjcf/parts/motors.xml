<mujoco>
  <actuator>
    <motor name="m1" joint="ja"/>
    <motor name="m2" joint="jd" class="tilted"/>
  </actuator>
</mujoco>
